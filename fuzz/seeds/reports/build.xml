<project><properties><s>src</s></properties><build><sourceDirectory>${basedir}/${s}</sourceDirectory></build>
<property name="a" value="src"/><property file="b"/><javac srcdir="${a}:test"/></project>
