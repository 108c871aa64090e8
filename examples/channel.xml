<?xml version="1.0" encoding="utf-8"?>
<project version="1.0" name="Channel" tui-format="1">
	<component name="Channel">
		<states>
			<state id="0" x="40.0" y="60.0" tui-unplaced="40.0 60.0" label="idle" initial="true"/>
			<state id="1" x="170.0" y="60.0" tui-unplaced="170.0 60.0" label="sending"/>
			<state id="2" x="300.0" y="60.0" tui-unplaced="300.0 60.0" label="received"/>
			<state id="3" x="430.0" y="60.0" tui-unplaced="430.0 60.0" label="done" final="true"/>
			<state id="4" x="560.0" y="60.0" tui-unplaced="560.0 60.0" label="lost"/>
			<state id="5" x="40.0" y="180.0" tui-unplaced="40.0 180.0" label="failed" error="true"/>
		</states>
		<transitions>
			<transition from="0" to="1" prob="1.0" label="send"/>
			<transition from="1" to="2" prob="0.9" label="arrive"/>
			<transition from="2" to="3" prob="1.0" label="ack"/>
			<transition from="1" to="4" prob="0.1" label="lose"/>
			<transition from="4" to="1" prob="0.6666666666666666" tui-prob="2/3" label="retry"/>
			<transition from="4" to="5" prob="0.3333333333333333" tui-prob="1/3" label="giveUp"/>
		</transitions>
	</component>
</project>
