package example;

import java.util.NoSuchElementException;

/** A queue of fixed capacity that forgets its oldest value when it is full. */
public final class RingBuffer {
    private final int[] values;
    private int head;
    private int size;

    public RingBuffer(int capacity) {
        values = new int[capacity];
    }

    public int size() {
        return size;
    }

    public void add(int value) {
        values[(head + size) % values.length] = value;
        if (size < values.length) {
            size++;
        } else {
            head = (head + 1) % values.length;
        }
    }

    /** Removes and returns the oldest value. */
    public int take() {
        if (size == 0) {
            throw new NoSuchElementException("the buffer is empty");
        }
        int oldest = values[head];
        size--;
        return oldest;
    }
}
