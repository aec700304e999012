package example;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import org.junit.Test;

public class MovingAverageTest {
    @Test
    public void refusesAnEmptyWindow() {
        assertThrows(IllegalArgumentException.class, () -> new MovingAverage(0));
    }

    @Test
    public void aShortSeriesHasNoMeans() {
        assertEquals(0, new MovingAverage(3).of(new double[] {1, 2}).length);
    }

    @Test
    public void anEmptySeriesHasNoMeans() {
        assertEquals(0, new MovingAverage(1).of(new double[0]).length);
    }

    @Test
    public void oneFullWindowHasOneMean() {
        assertArrayEquals(new double[] {2}, new MovingAverage(3).of(new double[] {1, 2, 3}), 1e-9);
    }

    @Test
    public void theWindowSlides() {
        double[] means = new MovingAverage(2).of(new double[] {2, 4, 8, 16});
        assertArrayEquals(new double[] {3, 6, 12}, means, 1e-9);
    }
}
