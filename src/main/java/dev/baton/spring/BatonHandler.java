package dev.baton.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a bean's method a handler. It may take a {@link dev.baton.Run}, a payload, both or neither. A {@code String}
 * gets the payload as it is, and any other type is read from JSON. The call goes through the bean's proxy, so {@code
 * Transactional} and its kin apply.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface BatonHandler {
    /** {@return what tasks call the handler, which may be a placeholder; by default the method's name} */
    String value() default "";
}
