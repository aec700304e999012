package example;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class MatrixTest {
    @Test
    public void sumsTheRowsOfASquare() {
        assertArrayEquals(new int[] {3, 7}, new Matrix(new int[] {1, 2}, new int[] {3, 4}).rowSums());
    }

    @Test
    public void sumsAWideRow() {
        assertArrayEquals(new int[] {6}, new Matrix(new int[] {1, 2, 3}).rowSums());
    }

    @Test
    public void sumsATallColumn() {
        assertArrayEquals(new int[] {4, 5}, new Matrix(new int[] {4}, new int[] {5}).rowSums());
    }

    @Test
    public void anEmptyMatrixHasNoSums() {
        assertEquals(0, new Matrix().rowSums().length);
    }

    @Test
    public void transposingSwapsRowsAndColumns() {
        assertEquals(3, new Matrix(new int[] {1, 2, 3}).transposed().get(2, 0));
    }
}
