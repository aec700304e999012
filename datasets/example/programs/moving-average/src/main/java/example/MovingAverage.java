package example;

/** Smooths a series with a sliding window. */
public final class MovingAverage {
    private final int window;

    public MovingAverage(int window) {
        if (window < 1) {
            throw new IllegalArgumentException("the window must hold a value");
        }
        this.window = window;
    }

    /** Returns the mean of each run of {@code window} values. */
    public double[] of(double[] values) {
        if (values.length < window) {
            return new double[0];
        }
        double[] means = new double[values.length - window];
        double sum = 0;
        for (int i = 0; i < values.length; i++) {
            sum += values[i];
            if (i >= window - 1) {
                means[i - window + 1] = sum / window;
                sum -= values[i - window + 1];
            }
        }
        return means;
    }
}
