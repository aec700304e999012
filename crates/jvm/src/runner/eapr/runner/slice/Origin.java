package eapr.runner.slice;

import java.util.BitSet;

/**
 * The call sites of the test source on which a value depends. Carrying these forward with each value gives
 * the backward slice of any instruction with no record of the run. A call's origin grows until the call ends.
 */
final class Origin {
    final BitSet sites = new BitSet();

    /** A null origin is a value that depends on no call. */
    Origin add(Origin other) {
        if (other != null) {
            sites.or(other.sites);
        }
        return this;
    }
}
