<?xml version="1.0" encoding="utf-8"?>
<project version="1.0" name="Messages" tui-format="1">
	<component name="System">
		<states>
			<state id="0" x="40.0" y="60.0" tui-unplaced="40.0 60.0" label="0" initial="true"/>
			<state id="1" x="170.0" y="60.0" tui-unplaced="170.0 60.0" label="1"/>
			<state id="2" x="300.0" y="60.0" tui-unplaced="300.0 60.0" label="2"/>
			<state id="3" x="430.0" y="60.0" tui-unplaced="430.0 60.0" label="3"/>
			<state id="4" x="560.0" y="60.0" tui-unplaced="560.0 60.0" label="4"/>
			<state id="5" x="40.0" y="180.0" tui-unplaced="40.0 180.0" label="5"/>
			<state id="6" x="170.0" y="180.0" tui-unplaced="170.0 180.0" label="failed" error="true"/>
			<state id="7" x="300.0" y="180.0" tui-unplaced="300.0 180.0" label="done" final="true"/>
		</states>
		<transitions>
			<transition from="0" to="1" label="loginScreen"/>
			<transition from="1" to="2" label="login"/>
			<transition from="2" to="3" label="accepted" guard="password == 123"/>
			<transition from="3" to="4" label="send"/>
			<transition from="4" to="5" label="findRecipient"/>
			<transition from="5" to="3" label="delivered"/>
			<transition from="2" to="0" label="rejected" guard="password != 123"/>
			<transition from="5" to="6" label="failure"/>
			<transition from="3" to="7" label="logout"/>
		</transitions>
	</component>
	<component name="User">
		<states>
			<state id="0" x="40.0" y="60.0" tui-unplaced="40.0 60.0" label="0" initial="true"/>
			<state id="1" x="170.0" y="60.0" tui-unplaced="170.0 60.0" label="1"/>
			<state id="2" x="300.0" y="60.0" tui-unplaced="300.0 60.0" label="2"/>
			<state id="3" x="430.0" y="60.0" tui-unplaced="430.0 60.0" label="done" final="true"/>
		</states>
		<transitions>
			<transition from="0" to="1" label="login"/>
			<transition from="1" to="2" label="accepted"/>
			<transition from="2" to="3" label="logout"/>
			<transition from="1" to="0" label="rejected"/>
			<transition from="2" to="2" label="send"/>
		</transitions>
	</component>
</project>
