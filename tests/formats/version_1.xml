<?xml version="1.0" encoding="utf-8"?>
<project version="1.0" name="Every feature" tui-format="1" author="ana">
	<component name="Shop" author="ana">
		<states>
			<state id="0" x="40.0" y="60.0" label="idle" initial="true" tui-cell="3 0" tui-colour="#00aa55" author="ana">
				<note>kept <b>whole</b></note>
				<!-- why -->
			</state>
			<state id="2" x="170.0" y="180.0" tui-unplaced="170.0 180.0" label="done" final="true"/>
			<state id="12" x="430.0" y="180.0" tui-unplaced="430.0 180.0" label="bell� \" tui-label="bell\u0007 \u005c" error="true"/>
			<state id="13" x="560.0" y="180.0" tui-unplaced="560.0 180.0" label="" error="true"/>
			<state id="20" x="200.0" y="80.0" label="outer" tui-cell="9 9" bigstate="true" author="ana">
				<note>kept <b>whole</b></note>
				<!-- why -->
			</state>
			<state id="22" x="300.0" y="180.0" tui-unplaced="300.0 180.0" label="beside" bigstate="true"/>
			<state id="4:20" x="170.5" y="-60.0" label="paying" tui-order="0"/>
			<state id="9:20" x="40.0" y="180.0" tui-unplaced="40.0 180.0" label="checking" tui-cell="-4 2" tui-group="21" tui-order="2"/>
			<state id="11:22" x="300.0" y="180.0" tui-unplaced="300.0 180.0" label="done" final="true" tui-colour="cyan" tui-order="4"/>
		</states>
		<transitions>
			<transition from="0" to="2" prob="0.6666666666666666" tui-prob="2/3" label="two&#10;lines&#9;." guard="�" tui-guard="\u0000" view-type="1"/>
			<transition from="2" to="2" label="" author="ana">
				<note>kept <b>whole</b></note>
				<!-- why -->
			</transition>
			<transition from="12" to="0" label="reset"/>
			<transition from="0" to="20" label="coin"/>
			<transition from="20" to="12" label="�" tui-label="\u001b"/>
			<transition from="20" to="22" label="print(&quot;é&quot;)"/>
			<transition from="0" to="4" prob="0.3333333333333333" tui-prob="1/3" label="coin" guard="n &gt; 0 &amp;&amp; m &lt; 2" vID="20:3" tui-order="0"/>
			<transition from="4" to="9" prob="0.0001" label="tau" vID="20:1" tui-order="2"/>
			<transition from="9" to="11" label="print(&quot;é&quot;)" vID="20:2" tui-order="4"/>
			<transition from="9" to="12" label="�" tui-label="\u001b" vID="20:2" tui-order="5"/>
			<transition from="20" to="11" label="print(&quot;é&quot;)" vID="22:3" end="true"/>
		</transitions>
		<tui-group id="21" label="inner" tui-colour="red" tui-group="20" tui-order="0"/>
		<tui-alphabet>
			<tui-action name="coin"/>
			<tui-action name="refund"/>
		</tui-alphabet>
		<note>kept <b>whole</b></note>
		<!-- why -->
	</component>
	<component name="Both">
		<states>
			<state id="0" x="40.0" y="60.0" tui-unplaced="40.0 60.0" label="0" initial="true" tui-locals="0 0"/>
			<state id="1" x="170.0" y="60.0" tui-unplaced="170.0 60.0" label="1" tui-locals="1 1"/>
		</states>
		<transitions>
			<transition from="0" to="1" label="go"/>
		</transitions>
		<tui-part name="A">
			<tui-action name="go"/>
			<tui-local name="a 0"/>
			<tui-local name="a 1"/>
		</tui-part>
		<tui-part name="B">
			<tui-action name="go"/>
			<tui-action name="stop"/>
			<tui-local name="b"/>
			<tui-local name=""/>
		</tui-part>
	</component>
	<component name="Empty">
		<states>
		</states>
		<transitions>
		</transitions>
	</component>
	<note>kept <b>whole</b></note>
	<!-- why -->
</project>
