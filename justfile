# List the recipes
default:
    @just --list

eapr := "target/release/eapr"
# The shipped models also know eapr's own repairer, which the studies of the 11 tools leave out.
own_attempts := "--set 'results=[{outcomes=\"../datasets/attempts/outcomes.csv\"}]'"

# Run the built-in study
run *options:
    cargo run --release -- run {{ options }}

# Run the tests; those that need a JDK or a browser are skipped without them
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

# Type-check the whole workspace for Windows
check-windows:
    .ci/check-windows

# Test --executor slurm on a one-node cluster on loopback (root; slurm-wlm and munge)
test-slurm:
    cargo test --test it --no-run
    .ci/with-slurm cargo test --test it cluster

# Kill a run at 200 seeded moments
test-kills:
    EAPR_TEST_KILLS=200 cargo test --test it a_kill_at_any_moment

# Forge every file of a bundle in turn
test-forgery:
    EAPR_TEST_EVERY_FILE=1 cargo test --test it study::forgery

# Fuzz each parser (cargo-fuzz)
fuzz seconds="600":
    fuzz/run {{ seconds }}

# Build an archive of the binary, and a Python wheel that holds it, in target/dist
dist:
    #!/usr/bin/env bash
    set -euo pipefail
    [ -x target/maturin/bin/maturin ] || { python3 -m venv target/maturin && target/maturin/bin/pip install --quiet 'maturin>=1.9,<2'; }
    rm -rf target/dist
    target/maturin/bin/maturin build --release --locked --out target/dist
    name=$({{ eapr }} --version | tr ' ' -)-$(rustc --print host-tuple)
    mkdir "target/dist/$name"
    cp {{ eapr }} README.md CHANGELOG.md LICENSE-* "target/dist/$name"
    tar -C target/dist -czf "target/dist/$name.tar.gz" "$name"
    rm -r "target/dist/$name"

[private]
build:
    cargo build --release

# Measure the built-in study again from the clones in SOURCES, and train the shipped models
regenerate sources: build
    {{ eapr }} run pipelines/e-apr.toml --sources {{ quote(sources) }} --from-source --until aggregation --save-features target/features.csv.gz
    mv target/features.csv.gz datasets/corpus/features.csv.gz
    just models {{ quote(sources) }}
    just regenerate-modern {{ quote(sources) }}

# Train the shipped models, as after a change to datasets/attempts; one needs the clones in SOURCES
models sources: build (model sources "source" "best") (model sources "failures" "failures") (model sources "ranking" "best")
    {{ eapr }} run pipelines/probes.toml {{ own_attempts }} --out target/model-probe
    cp target/model-probe/model.eapr datasets/models/probe.eapr

# Measure Defects4J 3 and HumanEval-Java again, fetching what SOURCES lacks
regenerate-modern sources: build (rows sources "modern") (rows sources "humaneval-java")

[private]
rows sources dataset:
    printf '[[benchmark]]\nbugs = "built-in:%s/bugs.csv"\nfailures = "built-in:%s/failures.csv"\n' {{ dataset }} {{ dataset }} > target/{{ dataset }}.toml
    {{ eapr }} fetch target/{{ dataset }}.toml --sources {{ quote(sources) }}
    {{ eapr }} run target/{{ dataset }}.toml --sources {{ quote(sources) }} --until aggregation --save-features target/features.csv.gz
    mv target/features.csv.gz datasets/{{ dataset }}/features.csv.gz

[private]
model sources input evidence:
    {{ eapr }} run pipelines/e-apr.toml --sources {{ quote(sources) }} --set training.input={{ input }} --set localisation.evidence={{ evidence }} {{ own_attempts }} --out target/model-{{ input }}
    cp target/model-{{ input }}/model.eapr datasets/models/{{ input }}.eapr

# Write a dataset's sketches.csv.gz again, after a change to its manifest
sketches sources dataset="corpus":
    EAPR_DATASET={{ quote(dataset) }} EAPR_SOURCES={{ quote(sources) }} cargo test --release -p eapr-source regenerate_sketches -- --ignored

# Measure the tables of docs/evaluation.md again
results: build
    python3 benches/results.py {{ eapr }}

# Run the language-model engine end to end, on a real llama.cpp server on loopback
test-llm: build
    tests/llm/run {{ eapr }}

# Time the measurer beside javac on a folder of Java source; then the learners, the report, growth and reruns
bench folder: build
    cargo bench --bench measurer -- folder {{ quote(folder) }}
    python3 benches/learners.py
    python3 benches/report.py {{ eapr }}
    python3 benches/growth.py {{ eapr }}
    just bench-rerun

# Time the whole corpus from the clones in SOURCES, beside only reading and parsing it
bench-corpus sources:
    cargo bench --bench measurer -- corpus datasets/corpus/bugs.csv {{ quote(sources) }}

# Time cold and unchanged runs as a study grows, beside Snakemake and DVC if they are installed
bench-rerun: build
    python3 benches/rerun.py {{ eapr }}

# Compare with ckjm, and the static ranking with real ones, on the clones in SOURCES
test-corpus sources:
    EAPR_SOURCES={{ quote(sources) }} cargo test --release -p eapr-measure features::tests::corpus -- --ignored --nocapture

# Write the embedded index of the JDK's signatures again, from a JDK of version 25 or later
jdk-index jdk:
    JAVA_HOME={{ quote(jdk) }} cargo test -p eapr-java regenerate_the_jdk_index -- --ignored
