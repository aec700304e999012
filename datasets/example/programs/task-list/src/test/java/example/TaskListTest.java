package example;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class TaskListTest {
    @Test
    public void keepsTheOrder() {
        assertEquals("wash, dry", new TaskList().add("wash").add("dry").toString());
    }

    @Test
    public void tidyingKeepsOpenTasks() {
        TaskList list = new TaskList().add("wash").add("dry");
        assertEquals(0, list.tidy());
        assertEquals("wash, dry", list.toString());
    }

    @Test
    public void tidiesTheFirstOfTwo() {
        TaskList list = new TaskList().add("wash").add("dry").finish("wash");
        assertEquals(1, list.tidy());
        assertEquals("dry", list.toString());
    }

    @Test
    public void tidiesSeveral() {
        TaskList list = new TaskList().add("wash").add("dry").add("fold").finish("wash").finish("fold");
        assertEquals(2, list.tidy());
        assertEquals("dry", list.toString());
    }
}
