package example;

/** A stay from the day of arrival up to, but not including, the day of departure. */
public final class Booking {
    private final int arrival;
    private final int departure;

    public Booking(int arrival, int departure) {
        if (departure <= arrival) {
            throw new IllegalArgumentException("a stay lasts at least one night");
        }
        this.arrival = arrival;
        this.departure = departure;
    }

    public int nights() {
        return daysBetween(arrival, departure);
    }

    public boolean overlaps(Booking other) {
        return arrival < other.departure && other.arrival < departure;
    }

    /** Returns the nights that a room stands empty between this stay and a later one. */
    public int emptyNightsBefore(Booking next) {
        if (overlaps(next)) {
            return 0;
        }
        return daysBetween(next.arrival, departure);
    }

    private static int daysBetween(int from, int to) {
        return to - from;
    }
}
