package example;

/** Sums of decimal digits, as check digits use them. */
public final class Digits {
    private Digits() {}

    public static int sum(long number) {
        long rest = Math.abs(number);
        int sum = 0;
        while (rest > 0) {
            sum += (int) (rest % 10);
            rest /= 10;
        }
        return sum;
    }

    /** Sums the digits again and again until one is left. */
    public static int root(long number) {
        int root = sum(number);
        while (root >= 9) {
            root = sum(root);
        }
        return root;
    }
}
