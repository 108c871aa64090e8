// A file is kept on three disks. Each night a disk may fail, and a broken one may be replaced.
dtmc

const double fail = 0.01;   // for one disk in one night
const double mend = 0.5;

formula working = (up1 ? 1 : 0) + (up2 ? 1 : 0) + (up3 ? 1 : 0);

module disk1
  up1 : bool init true;
  [night] up1 -> fail : (up1'=false) + 1-fail : true;
  [night] !up1 & (up2 | up3) -> mend : (up1'=true) + 1-mend : true;
endmodule

module disk2 = disk1 [up1=up2, up2=up1] endmodule
module disk3 = disk1 [up1=up3, up3=up1] endmodule

label "lost" = working=0;

rewards "callouts"
  [night] true : 3-working;
endrewards
