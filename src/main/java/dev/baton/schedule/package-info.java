/** Pure decisions about time: an expression in, an instant out. */
@NullMarked
package dev.baton.schedule;

import org.jspecify.annotations.NullMarked;
