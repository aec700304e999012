package example;

import java.util.ArrayList;
import java.util.List;

/** Contacts, some of whom have no email address. */
public final class AddressBook {
    private final List<Contact> contacts = new ArrayList<>();

    /** Adds a contact; {@code email} may be null. */
    public void add(String name, String email) {
        contacts.add(new Contact(name, email));
    }

    public int size() {
        return contacts.size();
    }

    /** Returns the names of those whose address is at {@code domain}. */
    public List<String> namesAt(String domain) {
        List<String> names = new ArrayList<>();
        for (Contact contact : contacts) {
            String email = contact.email;
            if (email.endsWith("@" + domain)) {
                names.add(contact.name);
            }
        }
        return names;
    }

    private static final class Contact {
        final String name;
        final String email;

        Contact(String name, String email) {
            this.name = name;
            this.email = email;
        }
    }
}
