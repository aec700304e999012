package example;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class BinarySearchTest {
    @Test
    public void findsTheMiddle() {
        assertEquals(2, BinarySearch.indexOf(new int[] {2, 3, 5, 7, 11}, 5));
    }

    @Test
    public void findsTheFirst() {
        assertEquals(0, BinarySearch.indexOf(new int[] {2, 3, 5, 7, 11}, 2));
    }

    @Test
    public void findsTheLast() {
        assertEquals(4, BinarySearch.indexOf(new int[] {2, 3, 5, 7, 11}, 11));
    }

    @Test
    public void findsTheOnlyElement() {
        assertEquals(0, BinarySearch.indexOf(new int[] {9}, 9));
    }

    @Test
    public void missesAValueInAGap() {
        assertEquals(-1, BinarySearch.indexOf(new int[] {2, 3, 5, 7, 11}, 6));
    }

    @Test
    public void missesAValuePastTheEnd() {
        assertEquals(-1, BinarySearch.indexOf(new int[] {2, 3, 5, 7, 11}, 12));
    }

    @Test
    public void missesInAnEmptyArray() {
        assertEquals(-1, BinarySearch.indexOf(new int[0], 1));
    }
}
