<?xml version="1.0" encoding="utf-8"?>
<project version="1.0" name="Purchase" tui-format="1">
	<component name="Machine">
		<states>
			<state id="0" x="40.0" y="60.0" tui-unplaced="40.0 60.0" label="idle" initial="true"/>
			<state id="1" x="170.0" y="60.0" tui-unplaced="170.0 60.0" label="paid"/>
			<state id="2" x="300.0" y="60.0" tui-unplaced="300.0 60.0" label="brewing"/>
			<state id="3" x="430.0" y="60.0" tui-unplaced="430.0 60.0" label="ready"/>
			<state id="4" x="560.0" y="60.0" tui-unplaced="560.0 60.0" label="refunding"/>
		</states>
		<transitions>
			<transition from="0" to="1" label="coin"/>
			<transition from="1" to="2" label="tea"/>
			<transition from="2" to="3" label="pour"/>
			<transition from="3" to="0" label="take"/>
			<transition from="1" to="4" label="refund"/>
			<transition from="4" to="2" label="tea"/>
			<transition from="4" to="0" label="reset"/>
		</transitions>
	</component>
	<tui-chart name="Tea" notation="z120">/* conform: Machine */
/* delivery: sync */
msc Tea;
  Customer: instance;
  Machine: instance;
  Customer, Machine: loop &lt;1,inf&gt; begin;
    Customer: out coin to Machine;
    Machine: in coin from Customer;
    Customer, Machine: alt begin;
      Customer: out tea to Machine;
      Machine: in tea from Customer;
      Customer: out take to Machine;
      Machine: in take from Customer;
    alt;
      Machine: out refund to Customer;
      Customer: in refund from Machine;
    alt end;
  loop end;
  Customer: endinstance;
  Machine: endinstance;
endmsc;
</tui-chart>
	<tui-chart name="FreeTea" notation="z120">/* conform: Machine --never */
msc FreeTea;
  Customer: instance;
  Machine: instance;
  Customer: out coin to Machine;
  Machine: in coin from Customer;
  Machine: out refund to Customer;
  Customer: in refund from Machine;
  Customer: out tea to Machine;
  Machine: in tea from Customer;
  Customer: endinstance;
  Machine: endinstance;
endmsc;
</tui-chart>
</project>
