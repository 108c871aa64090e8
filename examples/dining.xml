<?xml version="1.0" encoding="utf-8"?>
<project version="1.0" name="Dining" tui-format="1">
	<component name="Ada">
		<states>
			<state id="0" x="40.0" y="60.0" tui-unplaced="40.0 60.0" label="thinking" initial="true"/>
			<state id="1" x="170.0" y="60.0" tui-unplaced="170.0 60.0" label="hungry"/>
			<state id="2" x="300.0" y="60.0" tui-unplaced="300.0 60.0" label="eating"/>
		</states>
		<transitions>
			<transition from="0" to="1" label="ada.left"/>
			<transition from="1" to="2" label="ada.right"/>
			<transition from="2" to="0" label="ada.done"/>
		</transitions>
	</component>
	<component name="Bo">
		<states>
			<state id="0" x="40.0" y="60.0" tui-unplaced="40.0 60.0" label="thinking" initial="true"/>
			<state id="1" x="170.0" y="60.0" tui-unplaced="170.0 60.0" label="hungry"/>
			<state id="2" x="300.0" y="60.0" tui-unplaced="300.0 60.0" label="eating"/>
		</states>
		<transitions>
			<transition from="0" to="1" label="bo.left"/>
			<transition from="1" to="2" label="bo.right"/>
			<transition from="2" to="0" label="bo.done"/>
		</transitions>
	</component>
	<component name="Cy">
		<states>
			<state id="0" x="40.0" y="60.0" tui-unplaced="40.0 60.0" label="thinking" initial="true"/>
			<state id="1" x="170.0" y="60.0" tui-unplaced="170.0 60.0" label="hungry"/>
			<state id="2" x="300.0" y="60.0" tui-unplaced="300.0 60.0" label="eating"/>
		</states>
		<transitions>
			<transition from="0" to="1" label="cy.left"/>
			<transition from="1" to="2" label="cy.right"/>
			<transition from="2" to="0" label="cy.done"/>
		</transitions>
	</component>
	<component name="Fork1">
		<states>
			<state id="0" x="40.0" y="60.0" tui-unplaced="40.0 60.0" label="free" initial="true"/>
			<state id="1" x="170.0" y="60.0" tui-unplaced="170.0 60.0" label="ada"/>
			<state id="2" x="300.0" y="60.0" tui-unplaced="300.0 60.0" label="cy"/>
		</states>
		<transitions>
			<transition from="0" to="1" label="ada.left"/>
			<transition from="1" to="0" label="ada.done"/>
			<transition from="0" to="2" label="cy.right"/>
			<transition from="2" to="0" label="cy.done"/>
		</transitions>
	</component>
	<component name="Fork2">
		<states>
			<state id="0" x="40.0" y="60.0" tui-unplaced="40.0 60.0" label="free" initial="true"/>
			<state id="1" x="170.0" y="60.0" tui-unplaced="170.0 60.0" label="bo"/>
			<state id="2" x="300.0" y="60.0" tui-unplaced="300.0 60.0" label="ada"/>
		</states>
		<transitions>
			<transition from="0" to="1" label="bo.left"/>
			<transition from="1" to="0" label="bo.done"/>
			<transition from="0" to="2" label="ada.right"/>
			<transition from="2" to="0" label="ada.done"/>
		</transitions>
	</component>
	<component name="Fork3">
		<states>
			<state id="0" x="40.0" y="60.0" tui-unplaced="40.0 60.0" label="free" initial="true"/>
			<state id="1" x="170.0" y="60.0" tui-unplaced="170.0 60.0" label="cy"/>
			<state id="2" x="300.0" y="60.0" tui-unplaced="300.0 60.0" label="bo"/>
		</states>
		<transitions>
			<transition from="0" to="1" label="cy.left"/>
			<transition from="1" to="0" label="cy.done"/>
			<transition from="0" to="2" label="bo.right"/>
			<transition from="2" to="0" label="bo.done"/>
		</transitions>
	</component>
</project>
