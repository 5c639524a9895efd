-- For miltertest: three messages on one connection, to an untrained daemon. Give it -D address=inet:PORT@HOST.

local conn = assert(mt.connect(address, 40, 0.25), "cannot connect")

local function must(failure)
  if failure ~= nil then error(failure, 2) end
end

local function begin(queue_id)
  mt.macro(conn, SMFIC_MAIL, "i", queue_id)
  must(mt.mailfrom(conn, "<sender@far.test>"))
  must(mt.rcptto(conn, "<alice@example.test>"))
  must(mt.data(conn))
  must(mt.header(conn, "Subject", "hello"))
end

local function finish()
  must(mt.bodystring(conn, "A line.\r\n"))
  must(mt.eom(conn))
  assert(mt.getreply(conn) == SMFIR_CONTINUE, "the message was not passed on")
  assert(mt.eom_check(conn, MT_HDRINSERT, "X-Bogosity"), "no verdict was inserted")
  assert(mt.getheader(conn, "X-Bogosity", 0):match("^ Unsure, tests=bogofilter, "), "the verdict is wrong")
end

must(mt.negotiate(conn, nil, nil, nil))
assert(mt.test_action(conn, SMFIF_CHGHDRS), "it cannot delete headers")
assert(not mt.test_action(conn, SMFIF_CHGBODY), "it asks to change the body")
assert(mt.test_option(conn, SMFIP_NR_HDR), "it answers every header")
must(mt.conninfo(conn, "far.test", "192.0.2.7"))
must(mt.helo(conn, "far.test"))

begin("PLAIN")
finish()
assert(not mt.eom_check(conn, MT_HDRDELETE), "a header was deleted")

begin("ABORTED")
must(mt.abort(conn))

begin("FORGED")
must(mt.header(conn, "x-bogosity", "Ham"))
finish()
assert(mt.eom_check(conn, MT_HDRDELETE, "X-Bogosity"), "the forged verdict was not deleted")

mt.disconnect(conn)
mt.echo("passed")
