"""Made-up articles, and plain HTML with what it should become in DocBook though no example has it."""

from tests.models.sites import page


def article(dice, block=lambda dice: ("", "")):
    title, first, second, (html, xml) = dice.name(), dice.sentence(), dice.sentence(), block(dice)
    return (
        page(f"<h1>{title}</h1><p>{first}</p><p>{second}</p>{html}"),
        f"<article><title>{title}</title><para>{first}</para><para>{second}</para>{xml}</article>",
    )


def filled(html, xml):
    """A block in which each {a} to {d} is some words."""

    def block(dice):
        words = {name: dice.words() for name in "abcd"} | {"n": dice.randint(1, 30), "w": dice.word()}
        return html.format(**words), xml.format(**words)

    return block


UNSEEN = {
    "inline": (
        "<p>Do <strong>not</strong> {a}<sup>2</sup> <blink>{b}</blink> <kbd>{c}</kbd>.</p>",
        "<para>Do <emphasis>not</emphasis> {a}<superscript>2</superscript> {b} <keycap>{c}</keycap>.</para>",
    ),
    "list": (
        "<ol><li>{a}</li><li><p>{b}</p><ul><li>{c}</li></ul></li></ol>",
        "<orderedlist><listitem><para>{a}</para></listitem><listitem><para>{b}</para><itemizedlist>"
        "<listitem><para>{c}</para></listitem></itemizedlist></listitem></orderedlist>",
    ),
    "terms": (
        "<dl><dt>{a}</dt><dt>{b}</dt><dd>{c}</dd><dt>{d}</dt><dd></dd></dl>",
        "<variablelist><varlistentry><term>{a}</term><term>{b}</term><listitem><para>{c}</para></listitem>"
        "</varlistentry><varlistentry><term>{d}</term><listitem><para/></listitem></varlistentry></variablelist>",
    ),
    "spans": (
        '<table><caption>{d}</caption><tr><td rowspan="2">{a}</td><td colspan="2">{b}</td></tr>'
        "<tr><td></td><td>{c}</td></tr></table>",
        '<table><title>{d}</title><tgroup cols="3"><colspec colname="c1"/><colspec colname="c2"/>'
        '<colspec colname="c3"/><tbody><row><entry morerows="1">{a}</entry><entry namest="c2" nameend="c3">'
        "{b}</entry></row><row><entry/><entry>{c}</entry></row></tbody></tgroup></table>",
    ),
    "figure": (
        '<figure><img src="{w}.png" alt="{a}"><figcaption>{b}</figcaption></figure>',
        '<figure><title>{b}</title><mediaobject><imageobject><imagedata fileref="{w}.png"/></imageobject>'
        "<textobject><phrase>{a}</phrase></textobject></mediaobject></figure>",
    ),
    "sections": (
        '<h2 id="x">{a}</h2><p>{b}</p><h3>{c}</h3><p><a href="#x">{d}</a></p><h2>{d}</h2><p>{a}</p>',
        '<section id="x"><title>{a}</title><para>{b}</para><section><title>{c}</title><para>'
        '<link linkend="x">{d}</link></para></section></section>'
        "<section><title>{d}</title><para>{a}</para></section>",
    ),
    "admonition": (
        '<div class="box caution"><b>Caution:</b><p>{a}</p></div>',
        "<caution><para>{a}</para></caution>",
    ),
    "listing": (
        '<pre><code>  {a}\n\n    <span class="function">{b}</span>\n{c}</code></pre>',
        "<programlisting>  {a}\n\n    {b}\n{c}</programlisting>",
    ),
    "footnote": (
        '<p>{a}<sup><a href="#fn1" id="r1">1</a></sup> {b}.</p>'
        '<ol class="footnotes"><li id="fn1"><p>{c} <a href="#r1">↩</a></p></li></ol>',
        '<para>{a}<footnote id="fn1"><para>{c}</para></footnote> {b}.</para>',
    ),
    "heading as a link": (
        '<h2><a class="permalink" href="#">{a}</a></h2><p>{b}</p>',
        '<section><title><ulink url="#">{a}</ulink></title><para>{b}</para></section>',
    ),
    "two bodies": (
        "<table><tbody><tr><td>{a}<td>{b}</tbody><tbody><tr><td>{c}<td>{d}</tbody></table>",
        '<informaltable><tgroup cols="2"><tbody><row><entry>{a}</entry><entry>{b}</entry></row></tbody>'
        '</tgroup><tgroup cols="2"><tbody><row><entry>{c}</entry><entry>{d}</entry></row></tbody></tgroup>'
        "</informaltable>",
    ),
    "notice in a longer class": (
        '<div class="alert alert-warning">{a}</div>',
        "<warning><para>{a}</para></warning>",
    ),
    "unknown block": ("<x-card><div>{a}</div><div>{b}</div></x-card>", "<para>{a}</para><para>{b}</para>"),
}
