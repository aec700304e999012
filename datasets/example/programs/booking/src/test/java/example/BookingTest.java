package example;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import org.junit.Test;

public class BookingTest {
    @Test
    public void countsNights() {
        assertEquals(3, new Booking(10, 13).nights());
    }

    @Test
    public void refusesAStayOfNoNights() {
        assertThrows(IllegalArgumentException.class, () -> new Booking(5, 5));
    }

    @Test
    public void overlappingStaysLeaveNoGap() {
        assertEquals(0, new Booking(1, 5).emptyNightsBefore(new Booking(3, 8)));
    }

    @Test
    public void backToBackStaysLeaveNoGap() {
        assertEquals(0, new Booking(1, 5).emptyNightsBefore(new Booking(5, 8)));
    }

    @Test
    public void countsTheNightsInAGap() {
        assertEquals(4, new Booking(1, 5).emptyNightsBefore(new Booking(9, 12)));
    }

    @Test
    public void countsAGapOfOneNight() {
        assertEquals(1, new Booking(2, 4).emptyNightsBefore(new Booking(5, 6)));
    }
}
