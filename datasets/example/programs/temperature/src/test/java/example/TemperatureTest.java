package example;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import org.junit.Test;

public class TemperatureTest {
    @Test
    public void waterFreezesAt32Fahrenheit() {
        assertEquals(0, Temperature.ofFahrenheit(32).celsius(), 1e-9);
    }

    @Test
    public void waterBoilsAt212Fahrenheit() {
        assertEquals(100, Temperature.ofFahrenheit(212).celsius(), 1e-9);
    }

    @Test
    public void theScalesMeetAtMinus40() {
        assertEquals(-40, Temperature.ofFahrenheit(-40).celsius(), 1e-9);
    }

    @Test
    public void convertsCelsiusToFahrenheit() {
        assertEquals(98.6, Temperature.ofCelsius(37).fahrenheit(), 1e-9);
    }

    @Test
    public void convertsCelsiusToKelvin() {
        assertEquals(273.15, Temperature.ofCelsius(0).kelvin(), 1e-9);
    }

    @Test
    public void nothingIsBelowAbsoluteZero() {
        assertThrows(IllegalArgumentException.class, () -> Temperature.ofCelsius(-300));
    }
}
