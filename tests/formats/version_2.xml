<?xml version="1.0" encoding="utf-8"?>
<project version="1.0" name="Upload" tui-format="2">
	<tui-variable name="loss" type="number" value="0.2"/>
	<tui-variable name="tries" type="number" value="0"/>
	<tui-variable name="limit" type="number" value="2"/>
	<tui-prism name="backup">
		<tui-line text="// A file is kept on three disks. Each night a disk may fail, and a broken one may be replaced."/>
		<tui-line text="dtmc"/>
		<tui-line text=""/>
		<tui-line text="const double fail = 0.01;   // for one disk in one night"/>
		<tui-line text="const double mend = 0.5;"/>
		<tui-line text=""/>
		<tui-line text="formula working = (up1 ? 1 : 0) + (up2 ? 1 : 0) + (up3 ? 1 : 0);"/>
		<tui-line text=""/>
		<tui-line text="module disk1"/>
		<tui-line text="  up1 : bool init true;"/>
		<tui-line text="  [night] up1 -&gt; fail : (up1'=false) + 1-fail : true;"/>
		<tui-line text="  [night] !up1 &amp; (up2 | up3) -&gt; mend : (up1'=true) + 1-mend : true;"/>
		<tui-line text="endmodule"/>
		<tui-line text=""/>
		<tui-line text="module disk2 = disk1 [up1=up2, up2=up1] endmodule"/>
		<tui-line text="module disk3 = disk1 [up1=up3, up3=up1] endmodule"/>
		<tui-line text=""/>
		<tui-line text="label &quot;lost&quot; = working=0;"/>
		<tui-line text=""/>
		<tui-line text="rewards &quot;callouts&quot;"/>
		<tui-line text="  [night] true : 3-working;"/>
		<tui-line text="endrewards"/>
		<tui-line text=""/>
		<tui-props-line text="const int DAYS = 365;"/>
		<tui-props-line text=""/>
		<tui-props-line text="// The file outlives a year."/>
		<tui-props-line text="&quot;safe&quot;: P&gt;=0.99 [ G&lt;=DAYS !&quot;lost&quot; ];"/>
		<tui-props-line text="&quot;lifetime&quot;: T=? [ F &quot;lost&quot; ];"/>
		<tui-props-line text="&quot;callouts&quot;: R{&quot;callouts&quot;}=? [ C&lt;=DAYS ];"/>
		<tui-props-line text=""/>
	</tui-prism>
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
