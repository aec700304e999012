package eapr.runner;

/** A test framework. Implementations are loaded beside the project's own jars of it. */
public interface Framework {
    /** Runs those of the wanted tests of {@code holder} that are this framework's. */
    void run(Class<?> holder, TestChoice choice, Listener listener) throws ReflectiveOperationException;

    /** Tests are named {@code class#method}, and the rows of one method are numbered in square brackets. */
    interface Listener {
        boolean wants(String test);

        /** Whether a parameterised test, named without its brackets, may have a wanted invocation. */
        boolean wantsSomeOf(String test);

        /** Empty if the whole class is wanted. */
        String onlyTest();

        void started(String test);

        /** Also called outside any test, when the set-up or tear-down of a class fails. */
        void failed(Throwable cause);

        void skipped();

        void finished();
    }
}
