package dev.baton.protocol;

import dev.baton.Handler;
import dev.baton.model.PlainText;
import org.jspecify.annotations.Nullable;

/** Calls {@link Handler#check}. That is users' code, so never call this on a loop's thread, or under a lock. */
public final class PayloadCheck {
    private PayloadCheck() {}

    /**
     * Why the handler refuses the payload; null if it accepts it. Whatever its check throws is a refusal, except an
     * OutOfMemoryError, which is thrown on: any other task may have used up the heap.
     */
    public static @Nullable String refusal(Handler handler, String payload) {
        try {
            handler.check(payload);
            return null;
        } catch (OutOfMemoryError e) {
            throw e;
        } catch (Throwable e) {
            String reason = PlainText.withoutEscapes(describe(e));
            return reason.startsWith("payload") ? reason : "payload: " + reason;
        }
    }

    /** Throws an IllegalArgumentException if the handler refuses the payload. */
    public static void require(Handler handler, String payload) {
        String refusal = refusal(handler, payload);
        if (refusal != null) {
            throw new IllegalArgumentException(refusal);
        }
    }

    /** False if the handler keeps the default check, which accepts every payload. This calls none of its code. */
    public static boolean canRefuse(Handler handler) {
        return overridesCheck(handler, String.class);
    }

    /** Whether it has a {@code check} of its own with these parameters. */
    public static boolean overridesCheck(Handler handler, Class<?>... parameters) {
        try {
            return handler.getClass().getMethod("check", parameters).getDeclaringClass() != Handler.class;
        } catch (NoSuchMethodException | LinkageError unknown) {
            return true;
        }
    }

    private static String describe(Throwable failure) {
        try {
            return String.valueOf(
                    failure instanceof IllegalArgumentException ? failure.getMessage() : failure.toString());
        } catch (RuntimeException | Error unprintable) {
            return failure.getClass().getName();
        }
    }
}
