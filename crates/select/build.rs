fn main() {
    eapr_code_hash::emit();
}
