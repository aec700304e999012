package example;

/** A rectangle of whole numbers. */
public final class Matrix {
    private final int[][] cells;
    private final int rows;
    private final int columns;

    public Matrix(int[]... cells) {
        this.cells = cells;
        this.rows = cells.length;
        this.columns = rows == 0 ? 0 : cells[0].length;
    }

    public int get(int row, int column) {
        return cells[row][column];
    }

    /** Returns the sum of each row. */
    public int[] rowSums() {
        int[] sums = new int[rows];
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < rows; column++) {
                sums[row] += get(row, column);
            }
        }
        return sums;
    }

    public Matrix transposed() {
        int[][] turned = new int[columns][rows];
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns; column++) {
                turned[column][row] = get(row, column);
            }
        }
        return new Matrix(turned);
    }
}
