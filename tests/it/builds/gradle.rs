//! Gradle's word on a project.

use super::*;

const APP: &str = r#"
plugins { id 'java' }
def generated = layout.buildDirectory.dir('generated/limits')
def generate = tasks.register('generate') {
    outputs.dir(generated)
    doLast { generated.get().file('Limits.java').asFile.text = 'class Limits { static int OLD = 40; }' }
}
sourceSets.test.java.srcDir(generate)
dependencies {
    implementation project(':core')
    testImplementation fileTree('/usr/share/java') {
        include 'junit-jupiter-api.jar', 'junit-jupiter-engine.jar', 'opentest4j.jar', 'apiguardian-api.jar'
        include 'junit-platform-commons.jar', 'junit-platform-engine.jar', 'junit-platform-launcher.jar'
    }
}
test {
    useJUnitPlatform { excludeTags 'slow' }
    systemProperty 'mode', providers.gradleProperty('mode').get()
    exclude '**/Broken*'
}
"#;

const GATE_CHECK: &str = r#"
import org.junit.jupiter.api.*;
class GateCheck {
    @Test void eighteen() { assert demo.Age.adult(18); }
    @Test void seventeen() { assert !demo.Age.adult(17); }
    @Test void old() { assert demo.Age.adult(Limits.OLD); }
    @Test void inItsModule() { assert new java.io.File("src/test/java/GateCheck.java").exists(); }
    @Test void strict() { assert System.getProperty("mode").equals("strict"); }
    @Test @Tag("slow") void slow() { assert false; }
}
class BrokenTest { @Test void broken() { assert false; } }
"#;

#[test]
fn gradle_9_gives_modules_generated_source_and_test_settings_with_its_configuration_cache_on() {
    let Some(sandbox) = eapr_testing::program("gradle").and(java_sandbox()) else { return };
    sandbox.write("p/settings.gradle", "include 'core', 'app'\n");
    sandbox.write("p/gradle.properties", "org.gradle.configuration-cache=true\nmode=strict\n");
    sandbox.write("p/buildSrc/src/main/java/Tool.java", "class Tool { org.gradle.api.Project project; }");
    sandbox.write("p/core/build.gradle", "plugins { id 'java-library' }\n");
    let age = "package demo;\npublic class Age {\n public static boolean adult(int age) {\n return age > 18;\n }\n}\n";
    sandbox.write("p/core/src/main/java/demo/Age.java", age);
    sandbox.write("p/app/build.gradle", APP);
    sandbox.write("p/app/src/test/java/GateCheck.java", GATE_CHECK);
    assert_eq!(outcome(&asking_the_build(&sandbox, "localise", &[])), (5, vec!["GateCheck#eighteen".into()]));
    assert_adds(&asking_the_build(&sandbox, "repair", &[]), "age >= 18");
    assert!(!sandbox.path("p/app/build").exists());

    sandbox.edit("p/gradle.properties", "strict", "lax");
    assert_eq!(outcome(&asking_the_build(&sandbox, "localise", &[])).1, ["GateCheck#eighteen", "GateCheck#strict"]);
}
