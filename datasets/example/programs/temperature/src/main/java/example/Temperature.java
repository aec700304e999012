package example;

/** A temperature that can be given and read on three scales. */
public final class Temperature {
    private static final double ABSOLUTE_ZERO = -273.15;

    private final double celsius;

    private Temperature(double celsius) {
        if (celsius < ABSOLUTE_ZERO) {
            throw new IllegalArgumentException("below absolute zero");
        }
        this.celsius = celsius;
    }

    public static Temperature ofCelsius(double degrees) {
        return new Temperature(degrees);
    }

    public static Temperature ofFahrenheit(double degrees) {
        return new Temperature(5 / 9 * (degrees - 32));
    }

    public double celsius() {
        return celsius;
    }

    public double fahrenheit() {
        return celsius * 9 / 5 + 32;
    }

    public double kelvin() {
        return celsius - ABSOLUTE_ZERO;
    }
}
