<?xml version="1.0" encoding="utf-8"?>
<project version="1.0" name="Queries" tui-format="1">
	<component name="Coin">
		<states>
			<state id="7" x="40.0" y="60.0" label="toss" initial="true"/>
			<state id="3" x="170.0" y="60.0" label="heads" final="true"/>
			<state id="12" x="300.0" y="60.0" label="tails"/>
		</states>
		<transitions>
			<transition from="7" to="3" prob="0.5" label="up"/>
			<transition from="7" to="12" prob="0.5" label="down"/>
		</transitions>
		<tui-state-label name="landed" ids="3 12"/>
		<tui-state-label name="never &lt;�&gt;" tui-name="never &lt;\u0007&gt;" ids=""/>
		<tui-property query="P=? [ F &quot;landed&quot; ]"/>
		<tui-property query="P&gt;=0.5 [ F did(&quot;up&quot;) ]" start="toss" after="">
			<tui-avoid-state name="tails"/>
			<tui-avoid-action name="down"/>
			<tui-avoid-action name="a, b"/>
		</tui-property>
		<tui-property query="P=? [ unfinished"/>
	</component>
</project>
