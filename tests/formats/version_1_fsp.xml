<?xml version="1.0" encoding="utf-8"?>
<project version="1.0" name="Lamp" tui-format="1">
	<tui-fsp>
		<tui-line text="// Lâmpada &amp; &quot;switch&quot; �" tui-text="// Lâmpada &amp; &quot;switch&quot; \u001b"/>
		<tui-line text="LAMP = (on -&gt;"/>
		<tui-line text="&#9;off -&gt; LAMP).  "/>
		<tui-line text=""/>
	</tui-fsp>
	<component name="Never" tui-safety="true">
		<states>
			<state id="0" x="40.0" y="40.0" label="ok" initial="true"/>
			<state id="1" x="140.0" y="40.0" label="ERROR" error="true"/>
		</states>
		<transitions>
			<transition from="0" to="1" label="off"/>
		</transitions>
	</component>
</project>
