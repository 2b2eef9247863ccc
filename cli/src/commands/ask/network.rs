//! How is the server reached: through which proxy, and trusting which certificates?

use std::env;
use std::net::IpAddr;

use tgc_driver::Refusal;
use ureq::http::Uri;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Proxy, ProxyProtocol};

pub fn is_loopback(url: &Uri) -> bool {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

pub fn proxy(url: &Uri) -> Result<Option<Proxy>, Refusal> {
    if is_loopback(url) || Proxy::try_from_env().is_some_and(|proxy| proxy.is_no_proxy(url)) {
        return Ok(None);
    }
    named_proxy(url.scheme_str() == Some("https"), |name| {
        env::var(name).ok()
    })
}

/// Left to itself, ureq pays no heed to the URL's scheme, and goes round a proxy that it cannot use.
fn named_proxy(
    is_https: bool,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<Option<Proxy>, Refusal> {
    let mut names = ["HTTP_PROXY", "ALL_PROXY", "HTTPS_PROXY"];
    if is_https {
        names.reverse();
    }
    let names = names
        .iter()
        .flat_map(|&name| [name.to_owned(), name.to_lowercase()]);
    let mut set = names.filter_map(|name| Some((variable(&name)?, name)));
    let Some((value, name)) = set.find(|(value, _)| !value.is_empty()) else {
        return Ok(None);
    };
    match Proxy::new(&value) {
        Ok(proxy) if matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https) => {
            Ok(Some(proxy))
        }
        // The value is not shown, since it may hold a password.
        _ => Err(
            Refusal::new(format!("{name} is not an http:// or https:// proxy"))
                .help("give one that is, or put the server's host in NO_PROXY"),
        ),
    }
}

/// Trusts the system's certificates, or those that `SSL_CERT_FILE` and `SSL_CERT_DIR` name.
pub fn tls() -> Result<TlsConfig, Refusal> {
    let found = rustls_native_certs::load_native_certs().certs;
    let mut variables = ["SSL_CERT_FILE", "SSL_CERT_DIR"].into_iter();
    let named = variables.find(|name| env::var_os(name).is_some_and(|value| !value.is_empty()));
    let roots = match (&found[..], named) {
        ([], Some(name)) => {
            return Err(
                Refusal::new(format!("no certificate can be read from {name}"))
                    .help("give the path of certificates in PEM form, or unset it"),
            );
        }
        // A bare container has none of its own.
        ([], None) => RootCerts::WebPki,
        _ => found
            .iter()
            .map(|der| Certificate::from_der(der).to_owned())
            .into(),
    };
    Ok(TlsConfig::builder().root_certs(roots).build())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn port(is_https: bool, variables: &[(&str, &str)]) -> Result<Option<u16>, String> {
        let variable = |name: &str| Some(variables.iter().find(|it| it.0 == name)?.1.to_owned());
        let proxy = named_proxy(is_https, variable).map_err(|refusal| refusal.message)?;
        Ok(proxy.map(|proxy| proxy.port()))
    }

    #[test]
    fn the_scheme_chooses_the_proxy_and_none_is_passed_over() {
        let variables = [
            ("ALL_PROXY", "socks5://localhost:1"),
            ("HTTP_PROXY", "localhost:2"),
            ("HTTPS_PROXY", ""),
            ("https_proxy", "http://localhost:3"),
        ];
        assert_eq!(port(false, &variables), Ok(Some(2)));
        assert_eq!(port(true, &variables), Ok(Some(3)));
        assert_eq!(port(true, &[]), Ok(None));
        assert!(
            port(true, &variables[..3])
                .unwrap_err()
                .starts_with("ALL_PROXY is not")
        );
    }
}
