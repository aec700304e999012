# List the recipes
default:
    @just --list

eapr := "target/release/eapr"

# Run the built-in study
run *options:
    cargo run --release -- run {{ options }}

# Run the tests; those that need a JDK, a browser or ../shared are skipped without them
test *filter:
    cargo test {{ filter }}

# Everything that CI does, as root on Debian
ci:
    .ci/run

# Format, lint and type-check
lint:
    cargo fmt --check
    cargo clippy --all-targets -- -D warnings
    .ci/lint-scripts

# Test --executor slurm on a one-node cluster on loopback (root; slurm-wlm and munge)
test-slurm:
    cargo test --test it --no-run
    .ci/with-slurm cargo test --test it cluster

# Kill a run at 200 seeded moments
test-kills:
    EAPR_TEST_KILLS=200 cargo test --test it a_kill_at_any_moment

# Fuzz each parser (cargo-fuzz)
fuzz seconds="600":
    fuzz/run {{ seconds }}

[private]
build:
    cargo build --release

# Measure the built-in study again from the clones in SOURCES, and train the shipped models
regenerate sources: build
    {{ eapr }} run pipelines/e-apr.toml --sources {{ quote(sources) }} --from-source --until aggregation --save-features datasets/corpus/features.csv.gz
    just model {{ quote(sources) }} source best
    just model {{ quote(sources) }} failures failures
    just model {{ quote(sources) }} ranking best

[private]
model sources input evidence:
    {{ eapr }} run pipelines/e-apr.toml --sources {{ quote(sources) }} --set training.input={{ input }} --set localisation.evidence={{ evidence }} --out target/model-{{ input }}
    cp target/model-{{ input }}/model.eapr datasets/models/{{ input }}.eapr

# Write datasets/corpus/sketches.csv.gz again, after a change to the corpus's manifest
sketches sources:
    EAPR_SOURCES={{ quote(sources) }} cargo test --lib regenerate_sketches -- --ignored

# Measure the tables of docs/results.md again
results: build
    python3 benches/results.py {{ eapr }}
