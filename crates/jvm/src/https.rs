//! Whom eapr trusts over HTTPS, for jars and for a model's server alike.

use std::sync::{Arc, LazyLock};

use ureq::tls::{Certificate, RootCerts, TlsConfig};

struct Authorities {
    roots: RootCerts,
    /// Why some of the system's could not be read.
    fault: Option<String>,
}

/// Mozilla's list stands beside the system's, since a bare container has none.
static AUTHORITIES: LazyLock<Authorities> = LazyLock::new(|| {
    let system = rustls_native_certs::load_native_certs();
    let all = system.certs.iter().chain(webpki_root_certs::TLS_SERVER_ROOT_CERTS);
    let roots = all.map(|der| Certificate::from_der(der).to_owned()).into();
    Authorities { roots, fault: system.errors.first().map(ToString::to_string) }
});

pub fn tls_config() -> TlsConfig {
    #[allow(deprecated, reason = "the provider with post-quantum key exchange is a large C library")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    TlsConfig::builder().unversioned_rustls_crypto_provider(provider).root_certs(AUTHORITIES.roots.clone()).build()
}

/// What to do about `error`, if it is that the server's certificate was refused.
pub fn certificate_remedy(error: &ureq::Error) -> Option<String> {
    let refused = match error {
        ureq::Error::Rustls(error) => error,
        ureq::Error::Io(error) => error.get_ref()?.downcast_ref()?,
        _ => return None,
    };
    let rustls::Error::InvalidCertificate(_) = refused else { return None };
    let fault = AUTHORITIES.fault.as_ref().map(|fault| format!("; {fault}")).unwrap_or_default();
    Some(format!(
        "if a private authority signed its certificate, add that to the system's, or name its PEM file in SSL_CERT_FILE{fault}"
    ))
}
