package example;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class FileNameTest {
    @Test
    public void readsASimpleExtension() {
        assertEquals("txt", new FileName("notes.txt").extension());
    }

    @Test
    public void lowersTheCase() {
        assertEquals("jpg", new FileName("photos/IMG_1.JPG").extension());
    }

    @Test
    public void aDotInAFolderIsNoExtension() {
        assertEquals("", new FileName("v1.2/README").extension());
    }

    @Test
    public void theLastDotCounts() {
        assertEquals("gz", new FileName("backup.tar.gz").extension());
    }

    @Test
    public void aVersionIsNoExtension() {
        assertEquals("jar", new FileName("lib/parser-2.4.1.jar").extension());
    }

    @Test
    public void aLeadingDotHides() {
        assertTrue(new FileName("home/.profile").isHidden());
    }
}
