/** The built-in handlers. */
@NullMarked
package dev.baton.handlers;

import org.jspecify.annotations.NullMarked;
