/** Baton's Java API. This package is all that is supported; its sub-packages change freely. */
@NullMarked
package dev.baton;

import org.jspecify.annotations.NullMarked;
