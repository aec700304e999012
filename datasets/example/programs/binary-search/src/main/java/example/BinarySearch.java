package example;

/** Searches a sorted array. */
public final class BinarySearch {
    private BinarySearch() {}

    /** Returns the index of {@code wanted}, or -1 if it is absent. */
    public static int indexOf(int[] sorted, int wanted) {
        int low = 0;
        int high = sorted.length - 1;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (sorted[middle] == wanted) {
                return middle;
            }
            if (sorted[middle] < wanted) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return -1;
    }
}
