//! Rankings and spectra, as fault-localisation tools write them.
