<?xml version="1.0" encoding="utf-8"?>
<project version="1.0" name="Variables" tui-format="1">
	<tui-variable name="senha" type="number" value="123"/>
	<tui-variable name="third" type="number" value="-1/3"/>
	<tui-variable name="rate" type="number" value="0.25"/>
	<tui-variable name="situação" type="boolean" value="true"/>
	<tui-variable name="code" type="string" value="007"/>
	<tui-variable name="empty" type="string" value=""/>
	<tui-variable name="odd" type="string" value=" &quot;a&quot;&#10;�" tui-value=" &quot;a&quot;&#10;\u001b"/>
</project>
