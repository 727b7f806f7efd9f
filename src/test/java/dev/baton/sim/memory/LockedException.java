package dev.baton.sim.memory;

/** A statement met a lock that it must wait for. It is tried again from its start. */
public final class LockedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    LockedException() {
        super(null, null, false, false);
    }
}
