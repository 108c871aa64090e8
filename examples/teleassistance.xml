<?xml version="1.0" encoding="utf-8"?>
<project version="1.0" name="TeleAssistance" tui-format="2">
	<tui-variable name="alarmWorks" type="number" value="0.96"/>
	<tui-variable name="notifyWorks" type="number" value="0.98"/>
	<component name="Design">
		<states>
			<state id="0" x="40.0" y="60.0" tui-unplaced="40.0 60.0" label="off" initial="true"/>
			<state id="1" x="170.0" y="60.0" tui-unplaced="170.0 60.0" label="ready"/>
			<state id="2" x="300.0" y="60.0" tui-unplaced="300.0 60.0" label="measured"/>
			<state id="3" x="430.0" y="60.0" tui-unplaced="430.0 60.0" label="atLab"/>
			<state id="4" x="560.0" y="60.0" tui-unplaced="560.0 60.0" label="newDrug"/>
			<state id="5" x="40.0" y="180.0" tui-unplaced="40.0 180.0" label="newDose"/>
			<state id="6" x="170.0" y="180.0" tui-unplaced="170.0 180.0" label="urgent"/>
			<state id="7" x="300.0" y="180.0" tui-unplaced="300.0 180.0" label="calling"/>
			<state id="8" x="430.0" y="180.0" tui-unplaced="430.0 180.0" label="visiting"/>
			<state id="9" x="560.0" y="180.0" tui-unplaced="560.0 180.0" label="stopped" final="true"/>
			<state id="10" x="40.0" y="300.0" tui-unplaced="40.0 300.0" label="alarmLost" error="true"/>
			<state id="11" x="170.0" y="300.0" tui-unplaced="170.0 300.0" label="failed" error="true"/>
		</states>
		<transitions>
			<transition from="0" to="1" label="start"/>
			<transition from="1" to="2" label="sendVitals"/>
			<transition from="1" to="6" label="pressPanic"/>
			<transition from="1" to="9" label="stop"/>
			<transition from="2" to="3" label="analyse"/>
			<transition from="3" to="4" label="changeDrug"/>
			<transition from="3" to="5" label="changeDose"/>
			<transition from="3" to="6" label="raiseAlarm"/>
			<transition from="3" to="11" label="analysisFails"/>
			<transition from="4" to="1" label="notify"/>
			<transition from="4" to="11" label="notifyFails"/>
			<transition from="5" to="1" label="notify"/>
			<transition from="5" to="11" label="notifyFails"/>
			<transition from="6" to="7" label="alarm"/>
			<transition from="7" to="8" label="callSquad"/>
			<transition from="7" to="10" label="alarmFails"/>
			<transition from="8" to="1" label="attend"/>
		</transitions>
	</component>
	<component name="Usage">
		<states>
			<state id="0" x="40.0" y="60.0" tui-unplaced="40.0 60.0" label="off" initial="true"/>
			<state id="1" x="170.0" y="60.0" tui-unplaced="170.0 60.0" label="calm"/>
			<state id="2" x="300.0" y="60.0" tui-unplaced="300.0 60.0" label="measured"/>
			<state id="3" x="430.0" y="60.0" tui-unplaced="430.0 60.0" label="atLab"/>
			<state id="4" x="560.0" y="60.0" tui-unplaced="560.0 60.0" label="newDrug"/>
			<state id="5" x="40.0" y="180.0" tui-unplaced="40.0 180.0" label="newDose"/>
			<state id="6" x="170.0" y="180.0" tui-unplaced="170.0 180.0" label="urgent"/>
			<state id="7" x="300.0" y="180.0" tui-unplaced="300.0 180.0" label="calling"/>
			<state id="8" x="430.0" y="180.0" tui-unplaced="430.0 180.0" label="visiting"/>
			<state id="9" x="560.0" y="180.0" tui-unplaced="560.0 180.0" label="worried"/>
			<state id="10" x="40.0" y="300.0" tui-unplaced="40.0 300.0" label="stopped" final="true"/>
			<state id="11" x="170.0" y="300.0" tui-unplaced="170.0 300.0" label="alarmLost" error="true"/>
			<state id="12" x="300.0" y="300.0" tui-unplaced="300.0 300.0" label="failed" error="true"/>
		</states>
		<transitions>
			<transition from="0" to="1" label="start" prob="1"/>
			<transition from="1" to="2" label="sendVitals" prob="0.7"/>
			<transition from="1" to="6" label="pressPanic" prob="0.05"/>
			<transition from="1" to="10" label="stop" prob="0.25"/>
			<transition from="9" to="2" label="sendVitals" prob="0.6"/>
			<transition from="9" to="6" label="pressPanic" prob="0.25"/>
			<transition from="9" to="10" label="stop" prob="0.15"/>
			<transition from="2" to="3" label="analyse" prob="1"/>
			<transition from="3" to="4" label="changeDrug" prob="0.3"/>
			<transition from="3" to="5" label="changeDose" prob="0.45"/>
			<transition from="3" to="6" label="raiseAlarm" prob="0.23"/>
			<transition from="3" to="12" label="analysisFails" prob="0.02"/>
			<transition from="4" to="1" label="notify" prob="0.98" tui-prob-expression="notifyWorks"/>
			<transition from="4" to="12" label="notifyFails" prob="0.02" tui-prob-expression="1-notifyWorks"/>
			<transition from="5" to="1" label="notify" prob="0.98" tui-prob-expression="notifyWorks"/>
			<transition from="5" to="12" label="notifyFails" prob="0.02" tui-prob-expression="1-notifyWorks"/>
			<transition from="6" to="7" label="alarm" prob="1"/>
			<transition from="7" to="8" label="callSquad" prob="0.96" tui-prob-expression="alarmWorks"/>
			<transition from="7" to="11" label="alarmFails" prob="0.04" tui-prob-expression="1-alarmWorks"/>
			<transition from="8" to="9" label="attend" prob="1"/>
		</transitions>
	</component>
</project>
