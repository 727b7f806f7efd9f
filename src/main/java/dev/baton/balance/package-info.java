/** Pure decisions about load: a snapshot in, moves out. */
@NullMarked
package dev.baton.balance;

import org.jspecify.annotations.NullMarked;
