/** Tells a URL of failures, so that none is silent. */
@NullMarked
package dev.baton.webhook;

import org.jspecify.annotations.NullMarked;
