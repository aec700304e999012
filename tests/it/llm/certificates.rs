//! HTTPS under a private authority, which each test makes for itself.

use std::process::Command;
use std::sync::Arc;

use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::protocol::{REORDERED, localising, project};
use super::server::{FakeServer, fails, says};
use crate::repair::java_sandbox;
use crate::sandbox::{Ran, Sandbox};

/// Writes `authority.pem`, and returns the settings of a server on loopback whose certificate it signed.
fn private_authority(sandbox: &Sandbox) -> Option<Arc<ServerConfig>> {
    let openssl = eapr_testing::program("openssl")?;
    let new = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256";
    for rest in [
        "-subj /CN=authority -keyout authority.key -out authority.pem",
        "-subj /CN=server -keyout server.key -out server.pem -CA authority.pem -CAkey authority.key \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ] {
        Ran::of(sandbox.command(&openssl).args(new.split(' ')).args(rest.split(' '))).exits(0);
    }
    let certificate = CertificateDer::from_pem_file(sandbox.path("server.pem")).unwrap();
    let key = PrivateKeyDer::from_pem_file(sandbox.path("server.key")).unwrap();
    #[allow(deprecated, reason = "it is the provider that eapr is built with")]
    let builder = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    Some(Arc::new(builder.with_single_cert(vec![certificate], key).unwrap()))
}

fn trusting(file: &str, command: &mut Command) -> Ran {
    Ran::of(command.env("SSL_CERT_FILE", file).env_remove("SSL_CERT_DIR").env("NO_PROXY", "127.0.0.1"))
}

#[test]
fn a_model_server_under_a_private_authority_is_trusted_once_that_is_named() {
    let sandbox = project();
    let Some(tls) = private_authority(&sandbox) else { return };
    let server = FakeServer::with_tls(Some(tls), |_| says("2"));
    let localise = |file| trusting(file, &mut localising(&sandbox, Some(&server.url), &[]));
    localise("absent.pem").exits(2).says("is not trusted").says("SSL_CERT_FILE").says("absent.pem");
    assert!(server.asked().is_empty());
    localise("authority.pem").exits(0).says(REORDERED);
}

#[test]
fn so_is_a_mirror_of_jars() {
    let Some(sandbox) = java_sandbox() else { return };
    let Some(tls) = private_authority(&sandbox) else { return };
    let mirror = FakeServer::with_tls(Some(tls), |_| fails(404, "no such jar"));
    sandbox.write("app/src/main/java/A.java", "class A { static int one() { return 0; } }");
    let test = "class ATest { @org.junit.jupiter.api.Test void one() { if (A.one() != 1) throw new Error(); } }";
    sandbox.write("app/src/test/java/ATest.java", test);
    // An engine of this version is sought in the mirror before the system's stands in.
    let api = "junit-jupiter-api-5.99.0.jar";
    sandbox.write(api, std::fs::read("/usr/share/java/junit-jupiter-api.jar").unwrap());
    let localise = |file| {
        let mut command = crate::repair::command(&sandbox, &["localise", "app", "--classpath", api]);
        trusting(file, command.env_remove("EAPR_OFFLINE").env("EAPR_MAVEN_REPOSITORY", &mirror.url)).exits(0)
    };
    localise("absent.pem");
    assert!(mirror.asked().is_empty());
    localise("authority.pem");
    assert!(mirror.asked()[0].head.contains("/junit-jupiter-engine-5.99.0.jar "), "{}", mirror.asked()[0].head);
}
