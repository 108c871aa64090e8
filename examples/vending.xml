<?xml version="1.0" encoding="utf-8"?>
<project version="1.0" name="Vending" tui-format="1">
	<component name="Machine">
		<states>
			<state id="0" x="40.0" y="60.0" tui-unplaced="40.0 60.0" label="idle" initial="true"/>
			<state id="1" x="170.0" y="60.0" tui-unplaced="170.0 60.0" label="paid"/>
			<state id="2" x="300.0" y="60.0" tui-unplaced="300.0 60.0" label="brewing"/>
			<state id="3" x="430.0" y="60.0" tui-unplaced="430.0 60.0" label="ready"/>
			<state id="4" x="560.0" y="60.0" tui-unplaced="560.0 60.0" label="grinding"/>
			<state id="5" x="40.0" y="180.0" tui-unplaced="40.0 180.0" label="stuck"/>
		</states>
		<transitions>
			<transition from="0" to="1" label="coin"/>
			<transition from="1" to="2" label="tea"/>
			<transition from="2" to="3" label="pour"/>
			<transition from="3" to="0" label="take"/>
			<transition from="1" to="0" label="refund"/>
			<transition from="1" to="4" label="coffee"/>
			<transition from="4" to="2" label="grind"/>
			<transition from="4" to="5" label="jam"/>
		</transitions>
	</component>
	<component name="Customer">
		<states>
			<state id="0" x="40.0" y="60.0" tui-unplaced="40.0 60.0" label="thirsty" initial="true"/>
			<state id="1" x="170.0" y="60.0" tui-unplaced="170.0 60.0" label="choosing"/>
			<state id="2" x="300.0" y="60.0" tui-unplaced="300.0 60.0" label="waiting"/>
			<state id="3" x="430.0" y="60.0" tui-unplaced="430.0 60.0" label="served"/>
		</states>
		<transitions>
			<transition from="0" to="1" label="coin"/>
			<transition from="1" to="2" label="coffee"/>
			<transition from="2" to="3" label="take"/>
			<transition from="3" to="0" label="drink"/>
			<transition from="1" to="2" label="tea"/>
			<transition from="1" to="0" label="refund"/>
		</transitions>
	</component>
</project>
