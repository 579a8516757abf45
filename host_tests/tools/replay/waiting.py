"""Playwright's own `wait_for_function` polls by `eval`, which the page's security policy forbids."""


def wait_for(tab, condition):
    """And for a frame after it, so that the page has been laid out."""
    assert tab.evaluate(f"""new Promise((answer) => {{
        const givesUp = Date.now() + 30000;
        const look = () => ({condition}) || Date.now() > givesUp
            ? requestAnimationFrame(() => requestAnimationFrame(() => answer(Date.now() <= givesUp)))
            : setTimeout(look, 20);
        look();
    }})"""), condition
