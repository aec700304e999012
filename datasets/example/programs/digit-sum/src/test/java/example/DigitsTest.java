package example;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class DigitsTest {
    @Test
    public void zeroSumsToZero() {
        assertEquals(0, Digits.sum(0));
    }

    @Test
    public void sumsEveryDigit() {
        assertEquals(15, Digits.sum(12345));
    }

    @Test
    public void ignoresTheSign() {
        assertEquals(6, Digits.sum(-42));
    }

    @Test
    public void theRootOfTenIsOne() {
        assertEquals(1, Digits.root(55));
    }

    @Test
    public void theRootTakesSeveralRounds() {
        assertEquals(2, Digits.root(9875));
    }

    @Test(timeout = 1000)
    public void theRootOfAMultipleOfNineIsNine() {
        assertEquals(9, Digits.root(81));
    }
}
