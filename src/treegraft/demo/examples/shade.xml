<catalogue>
  <title>For shady corners</title>
  <plant url="/plants/lady-fern">
    <name>Lady fern</name>
    <latin>Athyrium filix-femina</latin>
    <height>80 cm</height>
    <price>7.50</price>
  </plant>
  <plant url="/plants/lungwort">
    <name>Lungwort</name>
    <latin>Pulmonaria officinalis</latin>
    <height>25 cm</height>
    <price>5.90</price>
    <note>Early food for bees.</note>
  </plant>
  <plant url="/plants/sweet-woodruff">
    <name>Sweet woodruff</name>
    <latin>Galium odoratum</latin>
    <price>4.25</price>
  </plant>
</catalogue>
