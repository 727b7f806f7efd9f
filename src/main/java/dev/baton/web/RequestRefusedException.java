package dev.baton.web;

import dev.baton.BatonException;
import dev.baton.admin.NoSuchRunException;
import dev.baton.admin.NoSuchTaskException;
import java.util.function.Supplier;

/** A request that is turned down, with a status and a reason that may be shown. */
final class RequestRefusedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    final int status;

    RequestRefusedException(int status, String reason) {
        super(reason, null, false, false);
        this.status = status;
    }

    /** Does the work, and answers with this status if Baton turns it down. A task or a run that does not exist gets 404. */
    static <T> T onRefusal(int status, Supplier<T> work) {
        try {
            return work.get();
        } catch (BatonException e) {
            boolean missing = e instanceof NoSuchTaskException || e instanceof NoSuchRunException;
            throw Responses.isRefusal(e)
                    ? new RequestRefusedException(missing ? 404 : status, String.valueOf(e.getMessage()))
                    : e;
        }
    }
}
