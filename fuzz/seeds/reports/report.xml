<testsuite name="p.T"><testcase classname="p.T" name="f"><error type="p.E">p.E: x
	at app//p.A.f(A.java:3)</error></testcase></testsuite>
