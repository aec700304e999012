package example;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import java.util.NoSuchElementException;
import org.junit.Test;

public class RingBufferTest {
    @Test
    public void anEmptyBufferGivesNothing() {
        assertThrows(NoSuchElementException.class, () -> new RingBuffer(2).take());
    }

    @Test
    public void takingShrinksIt() {
        RingBuffer buffer = new RingBuffer(2);
        buffer.add(7);
        assertEquals(7, buffer.take());
        assertEquals(0, buffer.size());
    }

    @Test
    public void forgetsTheOldestWhenFull() {
        RingBuffer buffer = new RingBuffer(2);
        buffer.add(1);
        buffer.add(2);
        buffer.add(3);
        assertEquals(2, buffer.size());
        assertEquals(2, buffer.take());
    }

    @Test
    public void givesValuesInOrder() {
        RingBuffer buffer = new RingBuffer(3);
        buffer.add(1);
        buffer.add(2);
        buffer.add(3);
        assertEquals(1, buffer.take());
        assertEquals(2, buffer.take());
        assertEquals(3, buffer.take());
    }
}
