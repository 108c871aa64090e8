<?xml version="1.0" encoding="utf-8"?>
<project version="1.0" name="With charts" tui-format="1">
	<tui-chart name="Shop" notation="z120">/* A sale. delivery: fifo */
msc Shop;
  Buyer: instance;
  Till: instance;
  Bank: instance;
  all: condition Open;
  Buyer: in wish from env;
  Buyer: out order,1(tea, {size: (2)}) to Till;
  Till: in order,1(tea, {size: (2)}) from Buyer;
  Till: create Bank;
  Till: starttimer T [1,5];
  Till: concurrent;
    label first; out check to Bank before second;
    label second; action 'wrap it';
  Till: endconcurrent;
  Bank: in check from Till;
  Buyer, Till: alt begin;
    Buyer, Till: condition when (stock &gt; 0);
    Buyer, Till: loop &lt;1,3&gt; begin;
      Till: out cup to Buyer;
      Buyer: in cup from Till;
    loop end;
  alt;
    Till: timeout T;
    Till: out sorry to lost Buyer;
  alt end;
  Buyer: in rumour from found;
  Bank: stop;
  Buyer: endinstance;
  Till: endinstance;
endmsc;
</tui-chart>
	<component name="M">
		<states>
			<state id="0" x="40.0" y="60.0" tui-unplaced="40.0 60.0" label="idle" initial="true"/>
			<state id="1" x="170.0" y="60.0" tui-unplaced="170.0 60.0" label="paid"/>
		</states>
		<transitions>
			<transition from="0" to="1" label="coin"/>
		</transitions>
	</component>
	<tui-chart name="Talk" notation="algebra">/* delivery: sync */
λ(out(Left Side,b,hello
  there) · (action(Left Side,think, twice (or more)) + in(env,Left Side,go))
  // in(Left Side,b,hello there) . (out(b,lost,x) || starttimer(b,T)) . stop(b))
</tui-chart>
	<tui-chart name="Draft" notation="z120" tui-text="msc Draft;&#13;&#10;&#9;&lt;state/&gt; &amp; \u001b \u005cu001b ]]&gt;">msc Draft;&#13;
	&lt;state/&gt; &amp; � \u001b ]]&gt;</tui-chart>
</project>
