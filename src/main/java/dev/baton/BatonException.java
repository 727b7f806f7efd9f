package dev.baton;

import org.jspecify.annotations.Nullable;

/**
 * A failure whose message says all that a person needs, in one line. A handler that throws it fails its run with that
 * line and no stack trace.
 */
public class BatonException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /**
     * Makes one with no underlying failure.
     *
     * @param message the cause, in words
     */
    public BatonException(String message) {
        super(message);
    }

    /**
     * Makes one that explains another failure.
     *
     * @param message the cause, in words
     * @param cause the underlying failure
     */
    public BatonException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
