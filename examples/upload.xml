<?xml version="1.0" encoding="utf-8"?>
<project version="1.0" name="Upload" tui-format="2">
	<tui-variable name="loss" type="number" value="0.2"/>
	<tui-variable name="tries" type="number" value="0"/>
	<tui-variable name="limit" type="number" value="2"/>
	<component name="Upload">
		<states>
			<state id="0" x="40.0" y="60.0" tui-unplaced="40.0 60.0" label="sending" initial="true"/>
			<state id="1" x="170.0" y="60.0" tui-unplaced="170.0 60.0" label="stored" final="true"/>
			<state id="2" x="300.0" y="60.0" tui-unplaced="300.0 60.0" label="waiting"/>
			<state id="3" x="430.0" y="60.0" tui-unplaced="430.0 60.0" label="failed" final="true"/>
		</states>
		<transitions>
			<transition from="0" to="1" prob="0.8" label="arrive" tui-prob-expression="1-loss" tui-costs="kB=40"/>
			<transition from="0" to="2" prob="0.2" label="drop" tui-prob-expression="loss" tui-costs="kB=40"/>
			<transition from="2" to="0" label="tries++" guard="tries &lt; limit"/>
			<transition from="2" to="3" label="giveUp" guard="tries &gt;= limit"/>
		</transitions>
		<tui-property query="P&gt;=0.99 [ F &quot;stored&quot; ]"/>
		<tui-property query="R{&quot;kB&quot;}=? [ F &quot;final&quot; ]"/>
		<tui-property query="R{&quot;ms&quot;}=? [ F &quot;final&quot; ]"/>
		<tui-state-cost name="ms" amount="250" ids="2"/>
	</component>
</project>
