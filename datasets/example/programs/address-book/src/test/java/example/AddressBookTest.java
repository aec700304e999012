package example;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.util.Arrays;
import org.junit.Test;

public class AddressBookTest {
    @Test
    public void anEmptyBookHasNobody() {
        assertTrue(new AddressBook().namesAt("example.org").isEmpty());
    }

    @Test
    public void findsContactsByDomain() {
        AddressBook book = new AddressBook();
        book.add("Sales", "sales@example.org");
        book.add("Press", "press@example.com");
        assertEquals(Arrays.asList("Sales"), book.namesAt("example.org"));
    }

    @Test
    public void keepsAContactWithNoEmail() {
        AddressBook book = new AddressBook();
        book.add("Reception", null);
        assertEquals(1, book.size());
    }

    @Test
    public void searchesPastAContactWithNoEmail() {
        AddressBook book = new AddressBook();
        book.add("Reception", null);
        book.add("Sales", "sales@example.org");
        assertEquals(Arrays.asList("Sales"), book.namesAt("example.org"));
    }
}
